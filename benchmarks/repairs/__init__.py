"""Small faulty repositories, and three ways for a worker to repair them."""
