"""The organizers' pages, under /admin. A form is posted to the page that shows it, with an `action`."""
