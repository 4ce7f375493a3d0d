"""Undo: what a call would destroy is saved before it runs, and a person can have it back.

`saving` takes a call's losses to the `store`, by way of a `survey` of what is really at risk. `restoring` compares a
saved call with the `present` state and puts it back, writing through `placing`. `items` are what all of them pass
around. `store` describes its format.
"""
