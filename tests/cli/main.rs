//! End-to-end tests of the program, in one binary to save on linking.

mod assumptions;
mod batch;
mod boards;
mod caps;
mod chance;
mod conformance;
mod dense;
mod discovery;
mod endgames;
mod errors;
mod files;
mod graphs;
mod judges;
mod library;
#[cfg(unix)]
mod machine;
#[cfg(unix)]
mod manual;
mod methods;
mod partisan;
mod periods;
mod pictures;
mod play;
mod published;
mod research;
mod rules;
mod scale;
mod search;
mod serve;
mod session;
mod solve;
mod structure;
mod sums;
mod support;
mod tables;
mod tabulate;
mod theories;
mod trust;
mod types;
