# The build compiles the editor with a Node.js of its own, which the final image does not need.
FROM python:3.11-slim-bookworm AS build
COPY . /source
RUN python -m venv /opt/parcor && /opt/parcor/bin/pip install --no-cache-dir /source

FROM python:3.11-slim-bookworm
COPY --from=build /opt/parcor /opt/parcor
RUN useradd --create-home --uid 1000 parcor && install --directory --owner parcor --mode 700 /data
ENV PATH=/opt/parcor/bin:$PATH PARCOR_HOME=/data PARCOR_CACHE=/data/models PYTHONUNBUFFERED=1
USER parcor
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health/', timeout=5)"]
ENTRYPOINT ["parcor"]
CMD ["start", "--host", "0.0.0.0"]
