//! A handle is an empty JavaScript object that wraps a key of its thread's table.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ptr;

use napi::bindgen_prelude::{Object, Unknown};
use napi::{Env, JsValue, Result, check_status, sys};
use toolspan_boundary::Handle;

use crate::{misuse, with_deep_stack};

struct Entry {
    /// None once its object is known to have been collected.
    handle: Option<Handle>,
    /// A weak reference to the object, which is valid for as long as the entry is in the table.
    object: sys::napi_ref,
    env: sys::napi_env,
}

thread_local! {
    static TABLE: RefCell<BTreeMap<usize, Entry>> = const { RefCell::new(BTreeMap::new()) };
    static LAST_KEY: Cell<usize> = const { Cell::new(0) };
}

pub fn write(env: &Env, handle: Handle) -> Result<Unknown<'_>> {
    let key = LAST_KEY.get().wrapping_add(1);
    LAST_KEY.set(key);
    let (object, mut weak) = (Object::new(env)?, ptr::null_mut());
    let wrapped = ptr::without_provenance_mut(key);
    // SAFETY: the object is new, and what it wraps is never dereferenced.
    let status = unsafe {
        sys::napi_wrap(env.raw(), object.raw(), wrapped, Some(finalize), ptr::null_mut(), &mut weak)
    };
    check_status!(status)?;
    TABLE.with_borrow_mut(|table| {
        table.insert(key, Entry { handle: Some(handle), object: weak, env: env.raw() })
    });
    Ok(object.to_unknown())
}

pub fn read(env: &Env, object: Unknown<'_>) -> Result<Handle> {
    let mut key = ptr::null_mut();
    // SAFETY: it takes any value. For one that wraps nothing, the key stays 0, which no entry has.
    unsafe { sys::napi_unwrap(env.raw(), object.raw(), &mut key) };
    TABLE.with_borrow(|table| table.get(&key.addr())?.handle.clone()).ok_or_else(|| misuse(env))
}

pub fn free(env: &Env, object: Unknown<'_>) -> Result<()> {
    let mut key = ptr::null_mut();
    // SAFETY: it takes any value. The finalizer will no longer run.
    check_status!(unsafe { sys::napi_remove_wrap(env.raw(), object.raw(), &mut key) })?;
    remove(key.addr());
    Ok(())
}

extern "C" fn finalize(_: sys::napi_env, key: *mut c_void, _: *mut c_void) {
    remove(key.addr());
}

fn remove(key: usize) {
    // A runtime may finalize objects while their thread ends, after its table has gone.
    let Ok(Some(entry)) = TABLE.try_with(|table| table.borrow_mut().remove(&key)) else { return };
    // SAFETY: the entry has just left the table, so nothing uses its reference again.
    unsafe { sys::napi_delete_reference(entry.env, entry.object) };
    with_deep_stack(|| drop(entry.handle));
}

pub fn count() -> usize {
    TABLE.with_borrow(BTreeMap::len)
}

/// Node runs finalizers only from its event loop, which a loop of `await parse(…)` never reaches.
pub fn drop_collected() {
    let collected: Vec<Handle> = TABLE.with_borrow_mut(|table| {
        table
            .values_mut()
            .filter(|entry| entry.is_collected())
            .filter_map(|entry| entry.handle.take())
            .collect()
    });
    with_deep_stack(|| drop(collected));
}

impl Entry {
    fn is_collected(&self) -> bool {
        let mut object = ptr::null_mut();
        // SAFETY: the entry is in this thread's table, so its reference is valid.
        let status = unsafe { sys::napi_get_reference_value(self.env, self.object, &mut object) };
        status == sys::Status::napi_ok && object.is_null()
    }
}
