"""The players' window. Its scenes receive only a PublicView."""
