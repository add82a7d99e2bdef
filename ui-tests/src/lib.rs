//! Compile-fail tests of what the API refuses.
