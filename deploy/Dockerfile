# From the repository's root: docker build -f deploy/Dockerfile -t toolspan:0.1.0 .
FROM rust:1-trixie AS build
WORKDIR /source
COPY Cargo.toml Cargo.lock ./
# Cargo reads every member of the workspace, though it builds none of these.
COPY bindings bindings
COPY crates crates
RUN cargo build --release --locked -p toolspan-cli

# The same Debian's C library and CA certificates, with no shell.
FROM gcr.io/distroless/cc-debian13:nonroot
COPY --from=build /source/target/release/toolspan /usr/local/bin/toolspan
# `runAsNonRoot` can check only a number.
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/toolspan"]
