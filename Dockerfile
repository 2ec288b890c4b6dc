FROM python:3.11.11-slim-bookworm

RUN useradd --create-home papers && install -d -o papers /app /library /cache
USER papers
WORKDIR /app
COPY --chown=papers . .
RUN PIP_NO_CACHE_DIR=1 python install.py

ENV PATH=/app/.venv/bin:$PATH RAG_HOME=/library RAG_CACHE=/cache HF_HOME=/cache/huggingface
EXPOSE 7860
CMD ["rag", "serve", "--host", "0.0.0.0"]
