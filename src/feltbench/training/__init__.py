"""What training needs: matches played step by step for a reward, and questions as data."""
