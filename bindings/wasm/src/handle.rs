//! The one class that JavaScript sees. wasm-bindgen gives it `free`, and frees it when it is collected.

use std::cell::Cell;

use toolspan::Result;
use toolspan_boundary::wrong_type;
use wasm_bindgen::prelude::*;

thread_local! {
    static LENT: Cell<Option<toolspan_boundary::Handle>> = const { Cell::new(None) };
}

#[wasm_bindgen]
pub struct Handle(pub(crate) toolspan_boundary::Handle);

#[wasm_bindgen]
impl Handle {
    /// Only for [`read`].
    pub fn lend(&self) {
        LENT.set(Some(self.0.clone()));
    }
}

#[wasm_bindgen]
extern "C" {
    type Lender;
    #[wasm_bindgen(method)]
    fn lend(this: &Lender);
}

/// wasm-bindgen's own conversion of a `JsValue` would take the object away from JavaScript.
pub fn read(value: &JsValue) -> Result<toolspan_boundary::Handle> {
    value.unchecked_ref::<Lender>().lend();
    LENT.take().ok_or_else(wrong_type)
}
