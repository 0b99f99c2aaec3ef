<!DOCTYPE words SYSTEM "words.dtd">
<words>
<word id="word_1" pos="DT">A</word>
<word id="word_2" pos="NN">cup</word>
<word id="word_3" pos="DT">the</word>
<word id="word_4" pos="JJ">red</word>
<word id="word_5" pos="NN">one</word>
</words>
