//! The file that lists a cluster's addresses.

use crate::game::{Error, ErrorKind, Result, SourceFile};

const MOST_HOSTS: usize = 1024;

/// One `host:port` a line, by rank. Blank lines and `#` comments do not count.
pub(crate) fn parse_hosts(file: &SourceFile, rank: usize) -> Result<Vec<String>> {
    let mut hosts = Vec::<String>::new();
    for (index, line) in file.text.replace("\r\n", "\n").split(['\n', '\r']).enumerate() {
        let host = line.split('#').next().unwrap_or_default().trim();
        let is_address = |(name, port): (&str, &str)| {
            !name.is_empty()
                && !name.contains(char::is_whitespace)
                && port.parse::<u16>().is_ok_and(|it| it > 0)
        };
        let why = match host {
            "" => continue,
            _ if !host.rsplit_once(':').is_some_and(is_address) => "is not host:port",
            _ if hosts.iter().any(|known| known == host) => "is listed twice",
            _ if hosts.len() == MOST_HOSTS => "is one too many",
            _ => {
                hosts.push(host.into());
                continue;
            }
        };
        let host: String = host.chars().take(80).collect();
        return Err(Error::new(
            ErrorKind::Input,
            format!("{}:{}: `{host}` {why}", file.name, index + 1),
        ));
    }
    if rank >= hosts.len() {
        let message = format!(
            "there is no rank {rank}: `{}` lists {}, counted from 0",
            file.name,
            hosts.len()
        );
        return Err(Error::new(ErrorKind::Input, message));
    }
    Ok(hosts)
}
