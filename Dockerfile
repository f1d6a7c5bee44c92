# One image for workers, the web service and Flower. Models are fetched at run time, to /models.

FROM python:3.11-slim-bookworm AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PATH=/opt/skillrail/bin:$PATH
RUN python -m venv /opt/skillrail
WORKDIR /source

# PyTorch's CPU build comes first; the usual one brings gigabytes of CUDA libraries.
COPY constraints.txt ./
RUN pip install --no-deps --constraint constraints.txt \
    --index-url https://download.pytorch.org/whl/cpu torch

COPY pyproject.toml README.md LICENSE ./
COPY orchestrator orchestrator
COPY worker worker
COPY skills skills
COPY config config
RUN pip install --constraint constraints.txt ".[all]"


FROM python:3.11-slim-bookworm
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --create-home skillrail \
    && install --directory --owner skillrail /data /models /site
COPY --from=build /opt/skillrail /opt/skillrail
ENV PATH=/opt/skillrail/bin:$PATH PYTHONUNBUFFERED=1 SKILLRAIL_HOME=/data HF_HOME=/models
USER 10001
# skillrail.yaml and skills/ are read from here.
WORKDIR /site
ENTRYPOINT ["skillrail"]
CMD ["worker"]
