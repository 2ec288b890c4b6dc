# RAG_TOKEN=a-password docker compose up. For a GPU, add -f docker-compose.yml -f docker-compose.gpu.yml.
services:
  app:
    build: .
    init: true
    restart: unless-stopped
    ports:
      - 127.0.0.1:7860:7860
    environment:
      RAG_TOKEN: ${RAG_TOKEN:-}
      RAG_MODEL: &model ${RAG_MODEL:-qwen3:4b-instruct-2507-q4_K_M}
      OLLAMA_HOST: http://ollama:11434
      RAG_CHROMA_URL: http://chroma:8000
    command:
      - bash
      - -c
      - |
        if [ -z "$$RAG_TOKEN" ]; then
          export RAG_TOKEN=$$(python -c "import secrets; print(secrets.token_urlsafe())")
          echo "Sign in with any user name and the password $$RAG_TOKEN"
        fi
        exec rag serve --host 0.0.0.0
    volumes:
      - library:/library
      - cache:/cache
    healthcheck:
      test: [CMD, bash, -c, </dev/tcp/127.0.0.1/7860]
      interval: 10s
      start_period: 60s
    depends_on:
      chroma:
        condition: service_healthy
      pull:
        condition: service_completed_successfully

  ollama:
    image: &ollama ollama/ollama:0.24.0
    restart: unless-stopped
    environment:
      OLLAMA_NO_CLOUD: "1"
    volumes:
      - ollama:/root/.ollama
    healthcheck:
      test: [CMD, ollama, list]
      interval: 10s

  pull:
    image: *ollama
    environment:
      OLLAMA_HOST: http://ollama:11434
      RAG_MODEL: *model
    # The app imports an hf: model itself. A model that is there already needs no network.
    entrypoint:
      - bash
      - -c
      - '[[ $$RAG_MODEL == hf:* ]] || ollama show "$$RAG_MODEL" >/dev/null 2>&1 || ollama pull "$$RAG_MODEL"'
    depends_on:
      ollama:
        condition: service_healthy

  chroma:
    image: chromadb/chroma:1.5.9
    restart: unless-stopped
    volumes:
      - chroma:/data
    healthcheck:
      test: [CMD, bash, -c, </dev/tcp/127.0.0.1/8000]
      interval: 10s

volumes:
  library:
  cache:
  ollama:
  chroma:
