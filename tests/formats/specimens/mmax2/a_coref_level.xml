<markables xmlns="www.eml.org/NameSpaces/coref">
<markable id="markable_1" span="word_1..word_2" coref_set="set_1" kind="new"/>
<markable id="markable_2" span="word_3,word_5" coref_set="set_1" part="coref:markable_1;markable_3"/>
<markable id="markable_3" span="word_2..word_4" coref_set="empty"/>
</markables>
