"""The screens, and what each key does on them."""
