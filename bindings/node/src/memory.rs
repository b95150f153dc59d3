//! Tells the collector how much memory the handles hold, since to it they look tiny.
//!
//! A toolset shares most of its memory, and builds much on first use. So the count is kept by the allocator, for each
//! thread: an object never leaves the thread of its handle.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use napi::{Env, Result};

use crate::handle;

/// A smaller change is not worth a report.
const REPORTED_BYTES: isize = 1 << 20;
/// Each report looks at every handle. With many, it waits for more change, so that the cost follows the work.
const BYTES_FOR_EACH_HANDLE: isize = 1 << 10;

thread_local! {
    static UNREPORTED: Cell<isize> = const { Cell::new(0) };
}

pub fn report(env: &Env) -> Result<()> {
    if UNREPORTED.get().abs() < REPORTED_BYTES + BYTES_FOR_EACH_HANDLE * handle::count() as isize {
        return Ok(());
    }
    env.adjust_external_memory(UNREPORTED.take() as i64)?;
    // Only now, since the report may run the collector, and each object that this looks at lives until we return.
    handle::drop_collected();
    Ok(())
}

fn count(bytes: isize) {
    UNREPORTED.with(|unreported| unreported.set(unreported.get().wrapping_add(bytes)));
}

struct CountingAllocator;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

// SAFETY: each call goes unchanged to the system's allocator, and counting neither allocates nor panics.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        count(new_size as isize - layout.size() as isize);
        unsafe { System.realloc(block, layout, new_size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        unsafe { System.dealloc(block, layout) }
    }
}
