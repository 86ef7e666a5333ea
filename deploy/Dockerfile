# From the project's root: docker build -f deploy/Dockerfile -t furball .
FROM python:3.11-slim-bookworm AS build
WORKDIR /src
COPY pyproject.toml uv.lock README.md ./
RUN pip install --no-cache-dir uv==0.13.15 \
    && uv export --quiet --frozen --no-dev --no-emit-project --output-file requirements.txt \
    && python -m venv /opt/furball \
    && /opt/furball/bin/pip install --no-cache-dir --requirement requirements.txt
COPY core core
COPY agents agents
COPY server server
COPY clients clients
RUN /opt/furball/bin/pip install --no-cache-dir --no-deps . \
    && FURBALL_CACHE_DIR=/opt/furball/compiled /opt/furball/bin/furball compile

FROM python:3.11-slim-bookworm
RUN useradd --system --uid 999 --no-create-home furball \
    && install -d -o furball -m 700 /var/lib/furball
COPY --from=build /opt/furball /opt/furball
# With SQLite's temporary files on the volume too, the rest of the container may be read-only.
ENV PATH=/opt/furball/bin:$PATH \
    FURBALL_CACHE_DIR=/opt/furball/compiled \
    FURBALL_DATA=/var/lib/furball/1 \
    FURBALL_HOST=0.0.0.0 \
    SQLITE_TMPDIR=/var/lib/furball
USER 999
VOLUME /var/lib/furball
EXPOSE 8765
HEALTHCHECK --interval=30s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8765); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["furball"]
CMD ["serve"]
