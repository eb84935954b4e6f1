"""VASP: vasprun.xml, or else DOSCAR with CONTCAR or POSCAR."""
