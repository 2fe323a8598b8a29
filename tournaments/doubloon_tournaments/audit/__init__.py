"""Looks for copied code and collusion. An audit gives leads for a person to judge, and changes nothing."""
