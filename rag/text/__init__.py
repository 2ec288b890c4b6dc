"""English text, with no models: markup, sentences, words and names."""
