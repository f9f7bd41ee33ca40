"""The actions that carry out decisions about control flow."""
