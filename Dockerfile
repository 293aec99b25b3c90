# docker build -t passeur:cpu .
# docker build -t passeur:cuda --build-arg VARIANT=cuda .
ARG VARIANT=cpu

FROM python:3.11-slim AS base
ENV PATH=/opt/passeur/bin:$PATH PIP_NO_CACHE_DIR=1

FROM base AS environment
WORKDIR /source
RUN python -m venv /opt/passeur
COPY requirements.lock .

# PyTorch's default wheel brings its own CUDA libraries, which the CPU image has no use for.
FROM environment AS torch-cpu
ARG TORCH_CPU_INDEX=https://download.pytorch.org/whl/cpu
RUN pip install --constraint requirements.lock --no-deps --index-url "$TORCH_CPU_INDEX" torch

FROM environment AS torch-cuda
RUN pip install --constraint requirements.lock torch

FROM torch-${VARIANT} AS installed
COPY pyproject.toml README.md LICENSE ./
COPY models models
COPY training training
COPY service service
COPY passeur passeur
RUN pip install --constraint requirements.lock '.[huggingface]'

FROM base
COPY --from=installed /opt/passeur /opt/passeur
RUN useradd --uid 10001 --create-home passeur && install -d -o passeur /models
USER 10001
ENV PASSEUR_HOST=0.0.0.0 PASSEUR_MODELS=/models NUMBA_CACHE_DIR=/home/passeur/.cache/numba
# Compiles the kernels, so that a container on the same kind of processor starts in seconds.
RUN echo "The image works." | passeur translate --source en --target fr --device cpu
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=180s \
    CMD ["python", "-c", "import os, urllib.request as r; r.build_opener(r.ProxyHandler({})).open(f'http://127.0.0.1:{os.getenv(\"PASSEUR_PORT\", 8000)}/ready')"]
ENTRYPOINT ["passeur"]
CMD ["serve"]
