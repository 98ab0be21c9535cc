"""The inbox: server-rendered pages and a JSON API over one engine.

A request passes `gate` (host, origin, size, identity) before any route sees it. A decision is
stored and answered at once; `background` then carries its run on, and does the periodic chores.
"""
