"""What training does to a picture. The test light shares no code with it."""
