"""The frozen form of skills and workflows, which a plan stores."""
