//! Typed rules to a keyed game: position layout and native code.
