use std::any::Any;
use std::sync::Arc;

use toolspan::Result;

/// What a host holds by a [`Handle`].
pub trait Object: Any + Send + Sync {
    /// In the hosts' types.
    const NAME: &str;
}

/// An [`Object`] of any kind, so that a binding needs only one class.
#[derive(Clone)]
pub struct Handle(Arc<dyn Any + Send + Sync>);

impl Handle {
    pub fn new(object: impl Object) -> Self {
        Self(Arc::new(object))
    }

    pub fn get<T: Object>(&self) -> Result<&T> {
        self.0.downcast_ref().ok_or_else(crate::wrong_type)
    }
}
