//! A backend cannot keep a token beyond the call that it came with.

use fire_core::backend::Token;

fn keep<'call>(
    token: Token<'call>,
    #[cfg(not(test))] kept: &mut Vec<Token<'static>>,
    #[cfg(test)] kept: &mut Vec<Token<'call>>,
) {
    kept.push(token);
}

#[cfg_attr(test, test)]
fn main() {
    let _ = keep;
}
