"""What pages and games build on: the session, panels, actions and plugins."""
