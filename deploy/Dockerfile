# From the repository's root: docker build -f deploy/Dockerfile -t toolspan:0.1.0 .
FROM rust:1-trixie AS build
RUN apt-get update && apt-get install -y --no-install-recommends python3-venv
WORKDIR /source
COPY Cargo.toml Cargo.lock pyproject.toml README.md ./
COPY bindings bindings
COPY crates crates
COPY python python
RUN python3 -m venv /venv && /venv/bin/pip wheel --no-deps --wheel-dir /wheels .

FROM python:3.13-slim-trixie
RUN --mount=from=build,source=/wheels,target=/wheels \
    pip install --no-cache-dir "$(echo /wheels/toolspan-*.whl)[all]" \
    && useradd --uid 10001 toolspan
USER 10001
ENTRYPOINT ["toolspan"]
