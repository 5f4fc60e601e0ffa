"""Generates docs/images with: python3 packaging/bootstrap.py screenshots"""
