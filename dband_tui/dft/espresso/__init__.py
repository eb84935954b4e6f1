"""Quantum ESPRESSO: projwfc.x's files, with pw.x's output or XML, under any file names."""
