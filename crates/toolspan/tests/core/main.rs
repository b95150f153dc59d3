//! The core's tests, through its public interface. One binary, so that it is linked once.

mod cases;
mod support;
