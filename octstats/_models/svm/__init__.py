"""Support vector machines, and output codes made of them."""
