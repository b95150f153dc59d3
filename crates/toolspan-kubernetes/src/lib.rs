//! toolspan's Kubernetes operator, and an Agent's tools from a cluster.
