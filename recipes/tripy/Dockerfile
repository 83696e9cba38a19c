# Stands in for the project's own Dockerfile, so that the recipe can be planned.
ARG BASE=docker.io/library/debian:12
FROM $BASE
RUN apt-get update && apt-get install -y --no-install-recommends python3-pytest-benchmark python3-pytest-cov python3-pytest-xdist \
    python3-sphinx
COPY pyproject.toml /tripy/
# As an editable install does, this finds the package only at that path.
ENV PYTHONPATH=/tripy
