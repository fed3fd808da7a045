//! Calls from native code to helpers, checked against the helpers' own signatures.
//!
//! Cranelift is told that a helper takes and gives 64-bit words, one for each argument of a
//! [`Call`]. So a helper is declared only as a Rust function, and a call with another number of
//! arguments, or to a function that takes anything but words, does not compile.

use std::marker::PhantomData;

use super::{Context, Handle, Owned};
use crate::compile::machine::Reg;

/// A type that the C convention passes as one 64-bit integer.
pub(crate) trait Word {}

impl Word for i64 {}
impl Word for usize {}
impl Word for Handle {}
impl Word for Option<Handle> {}
impl Word for Owned {}
impl<T> Word for &T {}
impl<T> Word for &mut T {}
impl<T> Word for *const T {}
impl<T> Word for *mut T {}

/// A call of a helper that gives an `R`. The context goes before these arguments.
pub(crate) struct Call<R> {
    address: usize,
    args: Vec<Reg>,
    result: PhantomData<R>,
}

macro_rules! arities {
    ($($name:ident $count:literal ($($arg:ident)*);)*) => {$(
        pub fn $name<$($arg: Word),*>(
            helper: extern "C" fn(&mut Context, $($arg),*) -> R,
            args: [Reg; $count],
        ) -> Self {
            let address = (helper as *const ()).expose_provenance();
            Self { address, args: args.into(), result: PhantomData }
        }
    )*};
}

impl<R: Word> Call<R> {
    arities! {
        of0 0 ();
        of1 1 (A);
        of2 2 (A B);
        of3 3 (A B C);
        of4 4 (A B C D);
        of5 5 (A B C D E);
    }

    /// The helper's address, and all its arguments.
    pub fn with_context(self, context: Reg) -> (usize, Vec<Reg>) {
        (self.address, [&[context], &self.args[..]].concat())
    }
}
