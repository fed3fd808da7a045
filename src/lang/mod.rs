//! The rule language: text to typed rules, and the reference interpreter.
