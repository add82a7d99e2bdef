//! Only the core makes a token.

use fire_backend_mock::Mock;
use fire_core::backend::Backend;

#[cfg_attr(test, test)]
fn main() {
    let mock = &mut Mock::new();
    #[cfg(not(test))]
    mock.create_fence(fire_core::backend::Token(std::marker::PhantomData)).unwrap();
    #[cfg(not(test))]
    mock.create_fence(fire_core::backend::TOKEN).unwrap();
    assert_eq!(mock.memory_usage().used, 0);
}
