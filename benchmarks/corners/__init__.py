"""Every quantity, method, mode and kind of examples, and every other command, on classes of awkward shapes."""
