"""What a model is and how it runs. Knows neither HTTP nor training."""
