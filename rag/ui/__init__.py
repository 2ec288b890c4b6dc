"""The Gradio pages. Rendering only."""
