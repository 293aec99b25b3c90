"""Recurrent translation networks, and the one beam search that runs them.

Shapes use one alphabet:

    B  sentences in a batch        T  pieces of all the sources, end to end     D  width of a layer
    S  the longest source          N  live hypotheses, or rows of any kind      H  cells in a recurrent layer
    K  beam size                   V  vocabulary                                A  attention heads
"""
