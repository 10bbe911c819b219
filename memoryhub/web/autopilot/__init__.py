"""Low-risk proposals that apply themselves."""
