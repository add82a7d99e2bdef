//! The `fire` command.

fn main() {}
