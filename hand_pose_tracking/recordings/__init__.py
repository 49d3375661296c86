"""Bags, videos and image folders, in and out."""
