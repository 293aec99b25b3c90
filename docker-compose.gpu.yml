# docker compose -f docker-compose.yml -f docker-compose.gpu.yml up --build
# One replica, with a worker for each GPU. Needs the NVIDIA Container Toolkit.
services:
  passeur:
    build:
      args:
        VARIANT: cuda
    image: passeur:cuda
    environment:
      PASSEUR_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: all
              capabilities: [gpu]
