<markables>
<markable span="word_1..word_2"/>
<markable span="word_3..word_5"/>
</markables>
