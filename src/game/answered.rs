//! An answer, or why a method has none.

use super::{Error, ErrorKind, Result};

/// Why there is no answer.
#[derive(Debug)]
pub(crate) enum Unanswered {
    /// Another method may have one. The reason is worded to follow "since".
    Declined(&'static str),
    Failed(Error),
}

pub(crate) type Answered<T> = Result<T, Unanswered>;

pub(crate) fn decline<T>(reason: &'static str) -> Answered<T> {
    Err(Unanswered::Declined(reason))
}

impl From<Error> for Unanswered {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl Unanswered {
    /// For when no other method is left.
    pub fn into_error(self) -> Error {
        match self {
            Self::Declined(reason) => Error::new(ErrorKind::Limit, reason),
            Self::Failed(error) => error,
        }
    }
}

/// `None` for what was declined.
pub(crate) fn unless_declined<T>(answered: Answered<T>) -> Result<Option<T>> {
    match answered {
        Ok(answer) => Ok(Some(answer)),
        Err(Unanswered::Declined(_)) => Ok(None),
        Err(Unanswered::Failed(error)) => Err(error),
    }
}
