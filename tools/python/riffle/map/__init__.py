"""`riffle map`: a page that shows a component's memory over several rerandomizations."""
