def title(text):
    return text.splitlines()[0]
