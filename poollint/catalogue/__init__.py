"""What is known about libraries, products, images and servers, as data."""
