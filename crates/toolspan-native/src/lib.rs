//! Runs toolspan's calls on reqwest and tokio.
