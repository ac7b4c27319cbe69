"""What the course consists of: its chapters, their exercises, and the projects."""
