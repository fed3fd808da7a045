//! Runs each target on its seeds, which include every input that once found a fault.

use std::path::Path;

#[test]
fn the_targets_pass_on_their_seeds() {
    let targets = [
        ("rules", super::rules as fn(&[u8])),
        ("settings", super::settings),
        ("table", super::table),
        ("graph", super::graph),
        ("native", super::native),
    ];
    for (name, target) in targets {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/seeds").join(name);
        for seed in folder.read_dir().unwrap() {
            let path = seed.unwrap().path();
            println!("{}", path.display());
            target(&std::fs::read(path).unwrap());
        }
    }
    super::native(super::random_rules(1).as_bytes());
}

#[test]
fn mending_restores_every_checksum_of_a_table() {
    let whole = include_bytes!("../../tests/tables/format-1/cyclic.table");
    let (mut changed, end) = (whole.to_vec(), whole.len());
    changed[16..24].fill(0);
    changed[end - 16..].fill(0);
    super::mend_checksums(&mut changed).unwrap();
    assert_eq!(changed, whole);
}
